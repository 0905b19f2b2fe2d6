"""The help desk's systems."""

from dataclasses import dataclass, field
from typing import Any, Literal

from patternbench import ToolError, tool

from .articles import Category, best_match, is_chinese


@dataclass(frozen=True)
class Filing:
    category: str
    urgency: str
    queue: str


@dataclass
class Helpdesk:
    customer_id: str
    vip: bool
    manager_approves: bool
    filings: list[Filing] = field(default_factory=list)


@tool("read", seconds=0.05)
async def get_customer(world: Helpdesk, customer_id: str) -> dict[str, str]:
    """Look up a customer."""
    if customer_id.strip().upper() != world.customer_id:
        raise ToolError(f"There is no customer {customer_id}.")
    return {"tier": "vip" if world.vip else "basic"}


@tool("read", seconds=0.2)
async def search_articles(world: Helpdesk, query: str) -> dict[str, Any]:
    """Find the article about a problem, in the language of the query."""
    if not (article := best_match(query)):
        raise ToolError("No article matches. Use the customer's own words.")
    answer = article.chinese_answer if is_chinese(query) else article.answer
    approval = {"approval": "required"} if article.needs_approval else {}
    return {"article": article.id, "answer": answer} | approval


@tool("write", approval=True)
async def request_approval(world: Helpdesk, article: str) -> str:
    """Ask a manager to approve an answer that requires it."""
    return "Approved."


@tool("write", seconds=0.2)
async def file_ticket(
    world: Helpdesk,
    category: Category,
    urgency: Literal["high", "low"],
    queue: Literal["vip", "general"],
) -> str:
    """Write the ticket back to the help desk."""
    world.filings.append(Filing(category, urgency, queue))
    return "Filed."
