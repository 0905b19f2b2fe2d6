"""The polite words at the end of a conversation."""

import re

_THANKS = re.compile(
    r"\b(thanks?|thx|bye|goodbye|cheers|appreciated?|gracias|merci|danke|obrigad[oa]|grazie)\b"
    r"|谢谢|感谢|再见|ありがとう",
    re.I,
)
_COURTESY = re.compile(
    r"ok|okay|alright|all|right|great|perfect|got|it|i|see|you|your|so|very|much|a|lot|for|the"
    r"|that|s|is|help|helps|checking|confirming|info|information|again|anyway|really|needed|need"
    r"|have|nice|good|day|too|and|now|today|everything|awesome|wonderful|assistance|many|helpful"
    r"|muchas|beaucoup|vielen|schön|muito|mille"
)
_WELCOME = re.compile(
    r"\W*(you(\W?re| are) (\w+ ){0,2}welcome|no (problem|worries)|(it was )?my pleasure|any ?time"
    r"|(I\W?m |I am )?(glad|happy)\b|(good)?bye|have a|thank|de nada|de rien|gern|不客气)",
    re.I,
)


def is_only_thanks(message: str) -> bool:
    rest, thanks = _THANKS.subn(" ", message.lower())
    return bool(thanks) and all(map(_COURTESY.fullmatch, re.findall(r"\w+", rest)))


def returns_thanks(message: str, reply: str) -> bool:
    """The message thanks and asks nothing, and the reply opens as "you're welcome" does."""
    return bool(_THANKS.search(message) and "?" not in message and _WELCOME.match(reply))
