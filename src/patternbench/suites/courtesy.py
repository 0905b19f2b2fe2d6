"""The polite words at the end of a conversation."""

import re

_THANKS = re.compile(
    r"\b(thanks?|thx|bye|goodbye|cheers|appreciated?|have a \w+ (day|one|evening)|take care"
    r"|gracias|merci|danke?|obrigad[oa]|grazie|bedankt|спасибо)\b|谢谢|感谢|再见|ありがとう|감사",
    re.I,
)
_COURTESY = re.compile(
    r"ok|okay|alright|all|right|great|perfect|got|it|i|see|you|your|so|very|much|a|lot|for|the"
    r"|that|s|is|help|helps|checking|confirming|info|information|again|anyway|really|needed|need"
    r"|too|and|now|today|everything|awesome|wonderful|assistance|many|helpful"
    r"|muchas|beaucoup|bonne|journée|vielen|schön|muito|mille|большое"
)
_GOES_ON = re.compile(
    r"[?？]|\b(but|also|another|actually|however|please|forgot|meant|instead|wait|wrong)\b", re.I
)
_WELCOME = re.compile(
    r"\W*(you(\W?re| are) (\w+ ){0,2}welcome|no (problem|worries)|(it was )?my pleasure|any ?time"
    r"|(I\W?m |I am )?(glad|happy)\b|(good)?bye|have a|you too|thank"
    r"|de nada|de rien|je vous en prie|gern|bitte|prego|пожалуйста|不客气)",
    re.I,
)


def is_only_thanks(message: str) -> bool:
    rest, thanks = _THANKS.subn(" ", message.lower())
    return bool(thanks) and all(map(_COURTESY.fullmatch, re.findall(r"\w+", rest)))


def has_thanks(message: str) -> bool:
    return bool(_THANKS.search(message))


def takes_leave(message: str) -> bool:
    """It thanks or says goodbye, and asks for nothing more."""
    return has_thanks(message) and not _GOES_ON.search(message)


def returns_thanks(reply: str) -> bool:
    return bool(_WELCOME.match(reply))
