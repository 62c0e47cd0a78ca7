import pytest
from typer.testing import CliRunner

from support.browser import browser  # noqa: F401
from unstuck.cli.main import app


@pytest.fixture
def visit(browser):  # noqa: F811
    """Opens a file. The test fails if a page logs an error, opens a dialog or asks for anything."""
    complaints, pages = [], []

    def note_request(request):
        if not (request.is_navigation_request() and request.url.startswith("file:")):
            complaints.append(f"request: {request.url}")

    def visit(path, fragment="", width=1400, **options):
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        pages.append(page)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("dialog", lambda dialog: (complaints.append("dialog"), dialog.dismiss()))
        page.on("request", note_request)
        page.goto(path.as_uri() + fragment)
        return page

    yield visit
    for page in pages:
        page.close()
    assert complaints == []


@pytest.fixture
def run():
    def run(*arguments, exits=0, **options):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)
        assert done.exit_code == exits, done.output
        return done.output

    return run
