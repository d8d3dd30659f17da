import shutil


def chromium_path():
    """None leaves it to Playwright's own. The headless shell opens a page in half the time."""
    return next(
        filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"])), None
    )
