"""The knowledge base, and how customers word the problems that it covers."""

import re
from dataclasses import dataclass
from typing import Literal

Category = Literal["billing", "account", "bug"]


@dataclass(frozen=True)
class Article:
    id: str
    category: Category
    keywords: tuple[str, ...]
    """The last is Chinese."""
    answer: str
    chinese_answer: str
    gist: str
    """A regular expression that any wording of the answer holds."""
    problems: tuple[str, ...]
    """The last is Chinese."""
    examples: tuple[str, str]
    """Wordings that no scored task has, in English and Chinese."""
    needs_approval: bool = False


ARTICLES = (
    Article(
        "KB-11",
        "billing",
        ("charged twice", "twice", "double", "two payments", "duplicate", "两次"),
        "We will refund the second charge.",
        "我们会退还多收的款项。",
        "refund|退",
        (
            "I was charged twice this month.",
            "My bank shows two payments to you for the same plan.",
            "There is a double charge on my card.",
            "这个月扣了两次款。",
        ),
        ("You took a duplicate payment from me.", "我被收了两次钱。"),
        needs_approval=True,
    ),
    Article(
        "KB-14",
        "billing",
        ("invoice", "receipt", "发票"),
        "Download it from the Billing page.",
        "请在账单页面下载。",
        "download|billing page|下载|账单页",
        (
            "I need a copy of my last invoice.",
            "Where can I get a receipt for what I paid?",
            "Our accountant is asking for the invoice.",
            "我需要上个月的发票。",
        ),
        ("Please send me the invoice for May.", "发票在哪里？"),
    ),
    Article(
        "KB-23",
        "account",
        ("password", "locked out", "sign in", "log in", "密码"),
        "Use the reset link on the sign-in page.",
        "请在登录页面点击重置链接。",
        "reset|重置",
        (
            "I forgot my password.",
            "I am locked out of my account.",
            "It says that my password is wrong when I sign in.",
            "我忘记密码了。",
        ),
        ("My password no longer works.", "我的密码不能用了。"),
    ),
    Article(
        "KB-27",
        "account",
        ("delete", "close my account", "erase", "删除"),
        "We will delete the account and its data.",
        "我们会删除该账号及其数据。",
        "delet|删除",
        (
            "Please delete my account.",
            "I want to close my account for good.",
            "Erase my profile and everything in it.",
            "请删除我的账号。",
        ),
        ("How do I delete my profile?", "我想删除个人资料。"),
        needs_approval=True,
    ),
    Article(
        "KB-35",
        "bug",
        ("crash", "freez", "shuts down", "闪退"),
        "Update the app to the latest version.",
        "请把应用更新到最新版本。",
        "updat|latest|更新",
        (
            "The app crashes when I open it.",
            "The screen freezes after a few seconds.",
            "Your app shuts down by itself on my phone.",
            "应用一打开就闪退。",
        ),
        ("It keeps crashing on my tablet.", "软件总是闪退。"),
    ),
    Article(
        "KB-38",
        "bug",
        ("export", "spreadsheet", "csv", "导出"),
        "Clear your filters and export again.",
        "请清除筛选条件后重新导出。",
        "filter|筛选",
        (
            "The export gives me an empty file.",
            "When I save my data as a spreadsheet, it has no rows.",
            "CSV export stops with an error.",
            "导出的文件是空的。",
        ),
        ("The export never finishes.", "导出总是失败。"),
    ),
)


def is_chinese(text: str) -> bool:
    return len(re.findall(r"[\u4e00-\u9fff]", text)) >= 2


def best_match(query: str) -> Article | None:
    hits = {one: sum(word in query.lower() for word in one.keywords) for one in ARTICLES}
    return max(hits, key=hits.__getitem__) if any(hits.values()) else None
