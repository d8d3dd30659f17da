from tests.fake_provider import Call, Reply
from tests.support.people import browser_like_client


def test_the_time_is_that_of_the_browser_that_last_sent(server, user, api, fake):
    def send_from(zone):
        conversation, (_, reply) = api.chat("Hello")
        with browser_like_client(server, user) as browser:
            browser.cookies["coppice_time_zone"] = zone
            sent = browser.post(f"/turns/{reply['id']}/edit/", data={"text": "Edited"})
        assert conversation in sent.url.path

    def time_told():
        fake.script(Reply(calls=[Call("current_time", {})]), Reply("Done."))
        api.chat("What day is it?", tools=["current_time"])
        return fake.requests[-1].tool_results[0]

    assert "America" not in time_told()
    for zone in ("America/Los_Angeles", "undefined", "../Paris"):
        send_from(zone)
        assert time_told().endswith("America/Los_Angeles)")
