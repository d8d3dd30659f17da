"""The admin's forms for people, groups and allowances, posted as a browser would."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Group, Permission
from django.db import connection, transaction

from conversations.actions.accounts.users import check_not_last_admin, create_api_token
from conversations.core.errors import Conflict
from conversations.models import Allowance, Connection, Replay, User
from tests.fake_provider import Reply
from tests.review.pages import page_of
from tests.review.test_accounts import NEW_PASSWORD, USERS, logged
from tests.support.people import client_for, new_user
from tests.support.server import PASSWORD
from tests.support.waiting import eventually

ALLOWANCES = "/admin/conversations/allowance/"


class OpenForm:
    def __init__(self, admin, path):
        self.client, self.path, self.page = client_for(admin), path, page_of(admin, path)

    def save(self, **changes):
        """Returns the errors. A change to None unticks a box."""
        form = self.page.select_one("#content-main form")
        typed = form.select("input[name]:not([type=submit], [type=checkbox]), input[checked]")
        fields = {
            each["name"]: each.get("value", "on" if each["type"] == "checkbox" else "") for each in typed
        }
        fields |= {each["name"]: each.text for each in form.select("textarea")}
        for each in form.select("select"):
            fields[each["name"]] = [option["value"] for option in each.select("[selected]")]
        posted = {name: value for name, value in (fields | changes).items() if value is not None}
        answer = self.client.post(self.path, posted)
        if answer.status_code == 302:
            return ""
        self.page = type(self.page)(answer.text, "html.parser")
        return " ".join(each.text for each in self.page.select(".errorlist")) or answer.text


def form_of(admin, user):
    return OpenForm(admin, f"{USERS}{user.pk}/change/")


@pytest.fixture
def only_admin(database):
    User.objects.filter(is_superuser=True).update(is_superuser=False)
    return new_user(PASSWORD, admin=True)


def test_a_stale_form_saves_only_what_was_changed_on_it(admin, reviewer):
    stale, other = form_of(admin, reviewer), Group.objects.create(name=f"other {admin.pk}")
    was_in = reviewer.groups.get().pk
    assert form_of(admin, reviewer).save(is_active=None, groups=[], last_name="Hazel") == ""
    assert "valid email" in stale.save(first_name="Ash", groups=[was_in, other.pk], email="x")
    assert [stale.save(email=""), stale.save(email="")] == ["", ""]
    reviewer.refresh_from_db()
    assert (reviewer.is_active, reviewer.get_full_name(), [*reviewer.groups.all()]) == (
        False,
        "Ash Hazel",
        [other],
    )
    assert logged(reviewer) == [(admin.username, "deactivated"), (admin.username, "revoked_review")]
    assert "damaged" in stale.save(seen='{"groups": 1}')


def test_stale_forms_of_groups_and_allowances_undo_nothing(admin, user):
    group = Group.objects.create(name=f"readers {admin.pk}")
    group.permissions.set(admin.groups.get().permissions.all())
    budget = Allowance.objects.create(user=user, dollars="9.5", tokens=9000)
    of_group = OpenForm(admin, f"/admin/auth/group/{group.pk}/change/")
    of_budget = OpenForm(admin, f"{ALLOWANCES}{budget.pk}/change/")
    group.permissions.clear()
    Allowance.objects.filter(pk=budget.pk).update(dollars=1, tokens=10, allowed_models="local/*")
    assert of_group.save(name=f"writers {admin.pk}") + of_budget.save(period="day") == ""
    assert list(Group.objects.filter(pk=group.pk).values_list("name", "permissions")) == [
        (f"writers {admin.pk}", None)
    ]
    budget.refresh_from_db()
    assert (budget.period, budget.dollars, budget.tokens, budget.allowed_models) == ("day", 1, 10, "local/*")


def test_a_name_cannot_be_anothers_in_another_case(admin, user, stranger):
    assert "already a user named" in form_of(admin, user).save(username=stranger.username.upper())
    assert form_of(admin, user).save(username=user.username.upper()) == ""
    assert User.objects.get(pk=user.pk).username == user.username.upper()


def test_the_last_working_admin_stays_one(only_admin):
    for unfit in ({"is_staff": False}, {"is_active": False}, {"password": "!"}):
        User.objects.filter(pk=new_user(PASSWORD, admin=True).pk).update(**unfit)
    for box in ("is_active", "is_staff", "is_superuser"):
        assert "only admin who can sign in" in form_of(only_admin, only_admin).save(**{box: None})
    client, no_password = client_for(only_admin), {"usable_password": "false", "unset-password": "1"}
    assert "only admin who can sign in" in client.post(f"{USERS}{only_admin.pk}/password/", no_password).text
    assert "only admin who can sign in" in client.post("/accounts/delete/", {"proof": PASSWORD}).text
    new_user(PASSWORD, admin=True)
    assert form_of(only_admin, only_admin).save(is_superuser=None) == ""


def test_two_admins_cannot_both_step_down_at_once(only_admin):
    has_checked = threading.Barrier(2)

    def step_down(admin):
        try:
            with transaction.atomic():
                check_not_last_admin(admin)
                # Without the lock the other gets here too. With it, nobody comes.
                with pytest.raises(threading.BrokenBarrierError):
                    has_checked.wait(0.3)
                User.objects.filter(pk=admin.pk).update(is_active=False)
        except Conflict:
            return "refused"
        finally:
            connection.close()
        return "done"

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(step_down, [only_admin, new_user(PASSWORD, admin=True)])) == [
            "done",
            "refused",
        ]


def test_an_admin_lists_and_revokes_someones_tokens(api, admin, user, stranger):
    create_api_token(user, "Nightly report")
    create_api_token(stranger)
    reset = client_for(admin).post(f"{USERS}{user.pk}/password/", NEW_PASSWORD, follow=True).text
    assert "Their API tokens still work" in reset
    assert "Nightly report" in reset
    form, ticked = form_of(admin, user), [user.api_tokens.first().pk, stranger.api_tokens.get().pk]
    assert [form.save(revoke_tokens=ticked), form.save(revoke_tokens=ticked)] == ["", ""]
    assert api.http.get("/conversations").status_code == 401
    assert (user.api_tokens.get().name, stranger.api_tokens.count()) == ("Nightly report", 1)
    assert [action for _, action in logged(user)] == ["reset_password", "revoked_token"]


@pytest.mark.parametrize("how", ["form", "save"])
def test_reactivating_does_not_bring_a_session_back(admin, user, how):
    idle = client_for(user)
    for is_active in (False, True):
        if how == "form":
            assert form_of(admin, user).save(is_active="on" if is_active else None) == ""
        else:
            user.is_active = is_active
            user.save()
    assert idle.get("/settings/").status_code == 302
    assert client_for(User.objects.get(pk=user.pk)).get("/settings/").status_code == 200


@pytest.mark.parametrize("how", ["form", "query"])
def test_deactivating_stops_a_replay_and_its_reply(api, fake, admin, user, how):
    _, turns = api.chat("One", "Two", "Three")
    fake.script(running := Reply("a b", pause_after=1))
    started = api.ok("POST", f"/turns/{turns[-1]['id']}/replay", onto=None, wait=False)
    eventually(running.paused.is_set)
    replay = Replay.objects.filter(pk=started["id"])
    if how == "form":
        assert form_of(admin, user).save(is_active=None) == ""
        assert replay.get().status == "stopped"
    else:
        User.objects.filter(pk=user.pk).update(is_active=False)
    eventually(lambda: replay.filter(status="stopped", tip__status="stopped").exists(), 15)
    eventually(fake.requests[-1].closed_early.is_set)
    assert len(fake.requests) == 4


@pytest.mark.parametrize(
    ("models", "error"),
    [
        ("small", "“small” matches no model here"),
        ("listed/x, listed/y", "Put each on a line of its own"),
        ("listed/x\r\nlisted/typo", "“listed/typo” matches no model"),
        ("nowhere/*", "matches no model"),
        ("listed/x\r\nlisted/described\r\nunlisted/any\r\nlocal/*\r\n*", ""),
    ],
)
def test_an_allowances_models_are_checked(admin, user, fake, restore_site, models, error):
    here = {"kind": "compatible", "base_url": fake.openai_url}
    Connection.objects.create(
        name="listed", listed_models=["x", "y"], model_overrides={"described": {}}, **here
    )
    Connection.objects.create(name="unlisted", **here)
    form = OpenForm(admin, f"{ALLOWANCES}add/")
    assert "If blank, the list of their groups applies" in form.page.text
    assert error in form.save(user=user.pk, allowed_models=models)
    assert user.allowances.exists() == (not error)


def test_staff_who_may_only_look_can_open_the_forms(user, stranger):
    User.objects.filter(pk=user.pk).update(is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__in=["view_user", "view_allowance"]))
    budget = Allowance.objects.create(user=stranger, tokens=1)
    for path in (f"{USERS}{stranger.pk}/change/", f"{ALLOWANCES}{budget.pk}/change/"):
        page = page_of(user, path)
        assert (stranger.username in page.text, page.select("[name=_save]")) == (True, [])
