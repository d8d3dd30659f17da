"""A client serves many people, so a cookie that was set during one's request would go with the next one's."""

from http.cookiejar import CookieJar, DefaultCookiePolicy

NO_COOKIES = DefaultCookiePolicy(allowed_domains=[])


def refusing_cookies() -> CookieJar:
    return CookieJar(NO_COOKIES)
