"""What is tested: tasks, roles, tools and graders. A suite knows no pattern."""
