"""A help desk classifies, routes, files and answers tickets."""

from patternbench import Role, Suite

from .cases import generator
from .grader import cited, grade
from .helpdesk import file_ticket, get_customer, request_approval, search_articles
from .reference import solve

TRIAGE = """Always start by calling get_customer. Then call file_ticket once:
- category: billing for charges and invoices, account for passwords and deletion, bug for \
crashes and broken exports.
- urgency: high if the customer cannot wait, otherwise low.
- queue: vip if the customer's tier is vip, otherwise general."""
WRITING = """Call search_articles with the customer's own words. Only if the article says that \
approval is required, call request_approval. If that is declined, say only that a colleague will \
look into it."""

suite = Suite(
    description="A help desk classifies, routes, files and answers tickets, some in Chinese.",
    tasks=generator.tasks(300),
    examples=generator.examples(),
    instructions="You handle support tickets for an app.",
    roles=[
        Role("triager", "Classify and file the ticket.", TRIAGE, [get_customer, file_ticket]),
        Role(
            "writer",
            "Find the answer and write the reply.",
            WRITING,
            [search_articles, request_approval],
        ),
    ],
    answer_format="Reply in the ticket's language, with the article's answer and its id.",
    answer_key=cited,
    world=lambda task: task.data,
    approver=lambda task, tool, arguments: task.data.manager_approves,
    human_wait_s=600,
    grader=grade,
    reference=solve,
)
