"""Signs, in any language, that a short page is a notice which stands in front of the real one."""

import re
from collections.abc import Iterable

NOTICE_CHARACTERS = 600
"""A page with more text than this, or with code, is never taken for a notice."""

# How a site asks its reader to sign in. English has rules of its own in `refusals`.
_ASKS_TO_SIGN_IN = re.compile(
    "|".join(
        [
            r"please (sign|log)[ -]?in",
            r"anmeld|angemeldet|einlogg|(melden|loggen) sie sich|melde dich",  # German
            r"(connectez|identifiez)-vous|(se|vous) connecter|connexion requise",  # French
            r"inici\w+ (de )?sesión|inici\w+ (a )?sessão|fa(ça|zer) (o )?login",  # Spanish, Portuguese
            r"\baccedi\b|effettua\w* (il login|l.accesso)|autentifica[țţ]i-v",  # Italian, Romanian
            r"inlogg|aanmeld|logga in|logg inn|log ind|kirjaudu",  # Dutch, the Nordic languages
            r"zaloguj|logowanie|p[řr]ihl[aá][sš]|jelentkezz",  # Polish, Czech, Slovak, Hungarian
            r"войдите|войти|авторизуйтесь|увійдіть|увійти|συνδεθείτε",
            r"giriş yap|oturum aç|đăng nhập|silakan masuk",  # Turkish, Vietnamese, Indonesian
            r"تسجيل الدخول|وارد شوید|התחבר|लॉग ?इन|साइन ?इन|เข้าสู่ระบบ",
            r"ログイン|サインイン|登[录錄入]|로그인",
        ]
    ),
    re.I,
)
_SIGN_IN_ADDRESS = re.compile(r"(^|[/.])(log-?[io]n|sign[_-]?in|sso)\b(?!-)", re.I)


def mentions_signing_in(text: str, addresses: Iterable[str]) -> bool:
    """Whether a short page asks its reader to sign in, by its words or by where its links and forms lead."""
    return bool(_ASKS_TO_SIGN_IN.search(text)) or any(map(_SIGN_IN_ADDRESS.search, addresses))


def has_collapsed(size_before: int, size: int) -> bool:
    """Whether most of a page's text is gone. A few words less in a tiny page say nothing."""
    return size_before >= 2 * size + 50
