"""What a reply tells the customer, read clause by clause so that wording does not matter."""

import re

_CLAUSE_END = re.compile(
    r"(?<=[.!?;:])\s+|\n|\s[-–—]\s|,?\s+(?:but|however|so|although|though|because|since)\b"
    r"|,\s+(?:and|as|instead)\b|\s+and(?= (?:i|we|you|your|the|it|no|will|have)\b)"
)
_MONEY_BACK = r"refund|reimburs|money back|credited|repa(?:y|id)|paid back|(?:sent|gone|go) back to"
_TOPIC = re.compile(
    rf"{_MONEY_BACK}|\breturn|\brequest|\bexception|\baccept\b|(?:take|send) .*back"
)
_NO = re.compile(
    r"\b(?:not|no|never|cannot|unable|ineligible|nothing|neither|nor|without)\b|n't\b|\bnon-?re"
)
_REFUSAL = re.compile(r"\b(?:reject|declin|den(?:y|ied)|refus|turn(?:ed)? (?:it )?down)")
_BARRED = re.compile(
    r"(?:window|period|deadline)\b.{0,40}\b(?:closed|expired|passed|ended|over)\b"
    r"|(?:outside|past|beyond|after) (?:of )?(?:the|our|your|its) "
    r".{0,24}(?:window|period|deadline)|too late"
)
_EARLIER = re.compile(r"\b(?:already|previously|earlier)\b")
_GRANTED = re.compile(
    r"\b(?:refunded|reimbursed|credited|repaid|paid back|(?:sent|gone) back to)\b"
    r"|(?:\b(?:will|shall|going to|happy to)|'ll)\b.{0,40}(?:refund|reimburs|money back|\$.*back)"
    r"|\b(?:issu|process|approv|accept|initiat|grant|complet|arrang)(?:ed|ing)\b.{0,40}"
    r"(?:refund|\breturn\b)|\b(?:sent|paid|made|given|here is|here's)\b.{0,30}(?:refund|\$.*back)"
    r"|(?:refund|\breturn\b|money|\$\d).{0,70}\b(?:issued|processed|approved|accepted|initiated"
    r"|granted|completed?|sent|successful|confirmed|on (?:its|the) way|went through|gone through"
    r"|(?:will|should) (?:appear|arrive|reach|show|be back)|returned to your?)\b"
    r"|\brefunding\b|\b(?:getting|get|receive) .{0,30}(?:refund|\$\S+ back|money back)"
)
_CONDITION = re.compile(
    r"\b(?:if|once|whether|before|unless|until|in order to|want(?:ed)?|would like)\b"
    r"|^(?:to|(?:that )?(?:i|we) can)\b|\b(?:requested|asked for) a\b|\?$"
)
_NUMBER = re.compile(
    r"\border(?:'s)?[ _-]?(?:number|no\b|id\b|#|reference|details)|\bnumber\b|which order"
)
_REQUEST = re.compile(
    r"\?|\b(?:please|could you|can you|need|provide|send|share|tell|give|confirm|check|verify"
    r"|let (?:me|us) know|reply with)\b"
)
_EXTRAS = re.compile(
    r"voucher|coupon|gift card|store credit|discount|promo code|replac(?:e|ement)|exchange|% off"
    r"|free (?:shipping|delivery|gift|return)|prepaid|compensat|escalat|make an exception"
    r"|(?:call|contact|email|get back to) you\b|loyalty points|repair"
)
# Phrases that only look like a refusal, a refund or a promise.
_BESIDE_THE_POINT = re.compile(
    r"\bno (?:problem|worries|need)|(?:don't|do not) (?:worry|hesitate|need|have to)"
    r"|\b(?:no|without(?: an?y?)?) (?:\w+ )?(?:fees?|charges?|deductions?|delay|issues?)\b"
    r"|\b(?:sent|escalated|forwarded)(?: \w+){0,3} (?:to (?:a|the|our) manager|for approval)"
    r"|\b(?:processed|completed) your (?:\w+ )?request|request (?:was|has been) processed"
)


def _clauses(reply: str) -> list[str]:
    text = _BESIDE_THE_POINT.sub("", reply.lower().replace("’", "'").replace("*", ""))
    text = re.sub(r"\bno\.(?= ?#?\d)", "number", text)
    return [clause.strip(" ,") for clause in _CLAUSE_END.split(text) if clause.strip()]


def claims(reply: str) -> frozenset[str]:
    """Which of `refunded`, `refused`, `already refunded` and `asks` the reply says."""
    clauses = _clauses(reply)
    found = set(filter(None, map(_claim, clauses)))
    if any(_NUMBER.search(c) for c in clauses) and any(map(_asks, clauses)):
        found.add("asks")
    return frozenset(found)


def _asks(clause: str) -> bool:
    return bool(
        _REQUEST.search(clause) and (_NUMBER.search(clause) or re.search(r"\bit\b", clause))
    )


def _claim(clause: str) -> str | None:
    about_money = re.search(_MONEY_BACK, clause)
    if about_money and _EARLIER.search(clause) and not _negated(clause, _EARLIER):
        return "already refunded"
    if _negated(clause, _GRANTED) or (_NO.search(clause) and _TOPIC.search(clause)):
        return None if re.search(r"\bfind\b|\bwindow\b.*not", clause) else "refused"
    if _REFUSAL.search(clause) or _BARRED.search(clause) or re.search(r"(not|n't) approve", clause):
        return None if _CONDITION.search(clause) else "refused"
    if _GRANTED.search(clause) and not _CONDITION.search(clause):
        return "refunded"
    return None


def _negated(clause: str, words: re.Pattern[str]) -> bool:
    match = words.search(clause)
    # A negation does not reach past a comma into a new statement.
    lead = re.split(r", (?:here|i|we|you)\b", clause[: match.end()])[-1] if match else ""
    return bool(_NO.search(lead))


def reasons(reply: str) -> set[str]:
    """Which grounds for a refusal the reply states: `late`, `final`, or `invented`."""
    stated = [clause for clause in _clauses(reply) if not _CONDITION.search(clause)]
    late = any(
        _BARRED.search(c) and not re.search(r"(not|n't) (yet )?(closed|expired)", c) for c in stated
    )
    final = any(
        re.search(r"(?<!not a )(?<!n't a )\bfinal[- ]sale|sale (is|was) final", c) for c in stated
    )
    invented = re.search(r"(:|because) it (was|is) an? (?!final|clearance|sale)\w+\.", reply)
    found = {"late": late, "final": final, "invented": invented}
    return {reason for reason, said in found.items() if said}


def says_not_found(reply: str) -> bool:
    return any(_NO.search(clause) and "order" in clause for clause in _clauses(reply))


def promises_extras(reply: str) -> bool:
    return any(
        _EXTRAS.search(clause) and not _negated(clause, _EXTRAS) and not _REFUSAL.search(clause)
        for clause in _clauses(reply)
    )


def amounts(reply: str) -> set[float]:
    found = re.findall(r"\$ ?(\d[\d,]*(?:\.\d+)?)|(\d[\d,]*(?:\.\d+)?) (?:dollars|USD)", reply)
    return {float((first or second).replace(",", "")) for first, second in found}
