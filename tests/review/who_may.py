"""What each method of every route answers to each kind of person."""

from tests.review.callers import SIGN_IN

# The admin is a superuser, but not a reviewer.
ROLES = ["visitor", "stranger", "staff", "reviewer", "admin", "owner"]


def giving(outcome, roles):
    return dict.fromkeys(roles.split(), outcome)


# Whom a route is for, as what it answers those whom it is not for.
EVERYONE = {}
SIGNED_IN = {"visitor": SIGN_IN}
OWNER = SIGNED_IN | giving(404, "stranger staff reviewer admin")
ADMIN = SIGNED_IN | giving(403, "stranger staff reviewer owner")
REVIEWER = SIGNED_IN | giving(403, "stranger staff admin owner")
REVIEWER_OR_ADMIN = SIGNED_IN | giving(403, "stranger staff owner")
ANY_TOKEN = {"visitor": 401}
OWNERS_TOKEN = OWNER | ANY_TOKEN


def below(path, names):
    return " ".join(f"{path}/{name}" for name in names.split())


# Whom they are for, the status that each method gives those people, and the routes.
PAGES = [
    (EVERYONE, {"GET": 200}, "healthz shared shared_turn shared_file account_inactive"),
    (EVERYONE, {"GET": 200, "POST": 200}, "invite api:openapi-json api:openapi-view"),
    (EVERYONE, dict.fromkeys(["GET", "POST", "PATCH", "DELETE"], 302), "account_set_password"),
    (SIGNED_IN, {"GET": 200}, "search sidebar trash trash_holds keys settings privacy export export_account"),
    (SIGNED_IN, {"GET": 200, "POST": 200}, "import delete_account account_change_password"),
    (SIGNED_IN, {"GET": 200, "POST": 200}, "new_token"),
    (SIGNED_IN, {"GET": 200}, "presets shared_links import_export"),
    (ADMIN, {"GET": 200}, "connections mcp_servers"),
    (SIGNED_IN, {"GET": 303, "POST": 303}, "mcp_sign_in"),
    (SIGNED_IN, {"GET": 303}, "mcp_callback"),
    (SIGNED_IN, {"POST": 200}, "upload drafts"),
    (SIGNED_IN, {"GET": 200}, "selection_tools listed_ids starred"),
    (SIGNED_IN, {"POST": 200}, "change_many"),
    (SIGNED_IN | giving(422, "stranger staff reviewer admin"), {"POST": 200}, "export_many"),
    (OWNER, {"GET": 200}, "row_menu"),
    (OWNER, {"POST": 200}, "change_star"),
    (OWNER, {"POST": 204}, "mark_read"),
    (SIGNED_IN, {"POST": 303}, "empty_trash continue_shared"),
    (
        OWNER,
        {"GET": 200},
        """home conversation turn outline matches difference source glimpse request usage file window
        compare_with bring_from replay_which replay_from replay_offer export_turn read branch_source""",
    ),
    (OWNER, {"GET": 303}, "what_is_left versions passage"),
    (OWNER, {"POST": 303}, "go_on"),
    (OWNER, {"GET": 200}, "experiment grid_csv grid_variant grid_file"),
    (OWNER, {"POST": 204}, "grid_message grid_stop grid_resume grid_blind"),
    (OWNER, {"GET": 200, "POST": 200}, "grid_result"),
    (OWNER, {"GET": 200, "POST": 204}, "grid_rename_variant grid_remove_variant grid_cell"),
    (OWNER, {"GET": 303, "POST": 303}, "grid_open_variant"),
    (OWNER, {"GET": 200}, "experiments"),
    (OWNER, {"GET": 200, "POST": 303}, "launch"),
    (OWNER, {"POST": 200}, "estimate_launch estimate_variant"),
    (OWNER, {"GET": 200, "POST": 204}, "add_variant rename_experiment delete_experiment"),
    (OWNER, {"GET": 200, "POST": 200}, "column_preset"),
    (SIGNED_IN, {"GET": 200}, "saved_prompts offered_prompts"),
    (SIGNED_IN, {"GET": 200, "POST": 302}, "instructions new_prompt new_preset"),
    (OWNER, {"GET": 200, "POST": 302}, "saved_prompt preset"),
    (OWNER, {"GET": 200, "POST": 200}, "save_prompt"),
    (OWNER, {"POST": 302}, "delete_prompt share_preset"),
    (OWNER, {"GET": 200, "POST": 200}, "delete share report estimate"),
    (OWNER, {"GET": 200, "POST": 204}, "change rename fact summary name"),
    (
        OWNER,
        {"GET": 200, "POST": 303},
        "compare prune edit regenerate continue_from ask bring_back replay setup_from_here",
    ),
    (OWNER, {"GET": 303, "POST": 204}, "main_line"),
    (OWNER, {"GET": 200, "POST": 204, "DELETE": 204}, "uploaded"),
    (OWNER, {"GET": 200}, "upload_preview"),
    # No model has been picked for it.
    (SIGNED_IN, {"POST": 409}, "transcribe"),
    (ADMIN, {"GET": 200, "POST": 302}, "voice"),
    (OWNER, {"GET": 200, "POST": 200, "DELETE": 200}, "import_state"),
    (OWNER, {"POST": 200}, "preview summarise quote next_setup pending_setup"),
    (OWNER, {"POST": 204}, "stop_all stop decide mark rate stop_replay dismiss_replay import_chunk"),
    (OWNER, {"POST": 302}, "delete_preset revoke_token"),
    (
        OWNER,
        {"POST": 303},
        """send continue keep split restore restore_conversation erase_prune erase_conversation resume_replay
        revoke_share keep_following""",
    ),
    (ADMIN, {"GET": 200, "POST": 200}, "new_connection connection new_mcp_server mcp_server"),
    (ADMIN, {"GET": 200, "POST": 200}, "override_model"),
    (SIGNED_IN, {"POST": 302}, "own_key"),
    (SIGNED_IN, {"GET": 200}, "find_models"),
    (SIGNED_IN, {"POST": 204}, "favour_model"),
    (ADMIN, {"POST": 302}, "site_models delete_connection delete_mcp_server"),
    (ADMIN, {"POST": 303}, "switch_sharing"),
    (ADMIN, {"GET": 200}, "people groups invites allowances site_usage first_model"),
    (ADMIN, {"GET": 200, "POST": 200}, "new_person person person_password new_group group new_invite"),
    (ADMIN, {"GET": 200, "POST": 200}, "new_allowance allowance connect_source"),
    (ADMIN, {"POST": 302}, "group_members delete_group revoke_invite delete_allowance hide_models"),
    (
        REVIEWER,
        {"GET": 200},
        """admin:review admin:review_turn admin:review_outline admin:review_matches admin:review_glimpse
        admin:review_request admin:review_file admin:conversations_conversation_change
        admin:conversations_flag_changelist""",
    ),
    (
        REVIEWER,
        {"GET": 200, "POST": 200},
        "admin:review_flag admin:review_redact admin:review_redact_everywhere",
    ),
    (REVIEWER, {"POST": 200}, "admin:review_work"),
    (REVIEWER, {"GET": 200, "POST": 302}, "admin:conversations_conversation_changelist"),
    (REVIEWER_OR_ADMIN, {"GET": 200}, "admin:conversations_auditentry_changelist admin:earlier_changes"),
    (REVIEWER_OR_ADMIN, {"GET": 302}, "admin:index"),
    # Signing in, up and out, where someone who has no need of the form is sent on.
    (
        giving(302, "stranger staff reviewer admin owner"),
        {"GET": 200, "POST": 200},
        "account_login account_signup",
    ),
    ({"visitor": 302}, {"GET": 200, "POST": 302}, "account_logout"),
    # Shut to all, for want of a setting or a link that these tests do not have.
    (EVERYONE, {"GET": 404, "POST": 404}, "first_admin api:api-root"),
    (EVERYONE, {"GET": 404}, "metrics openid_connect_callback"),
    (EVERYONE, {"POST": 404}, "oidc_login"),
]
API = [
    (ANY_TOKEN, {"GET": 200}, "/starred"),
    (ANY_TOKEN, {"POST": 200}, "/conversation-changes"),
    (ANY_TOKEN, {"GET": 200}, "/search /models /tools /presets /export /shares"),
    (ANY_TOKEN, {"POST": 200}, "/uploads /threads"),
    (OWNERS_TOKEN, {"GET": 200}, "/uploads/{}/preview"),
    (ANY_TOKEN, {"POST": 409}, "/transcriptions"),
    (ANY_TOKEN, {"GET": 200, "POST": 200}, "/conversations"),
    (ANY_TOKEN, {"GET": 200, "DELETE": 204}, "/trash"),
    (OWNERS_TOKEN, {"GET": 200, "PATCH": 200, "DELETE": 204}, "/conversations/{}"),
    (OWNERS_TOKEN, {"GET": 200}, below("/conversations/{}", "compare summaries thread export")),
    (OWNERS_TOKEN, {"PUT": 200}, "/conversations/{}/main-line"),
    (OWNERS_TOKEN, {"POST": 200}, below("/conversations/{}", "turns advance prune restore preview preset")),
    (OWNERS_TOKEN, {"GET": 200, "DELETE": 200}, "/turns/{}"),
    (OWNERS_TOKEN, {"GET": 200}, below("/turns/{}", "path text request export files/{} difference/{}")),
    (OWNERS_TOKEN, {"PUT": 200}, below("/turns/{}", "name fact summary rating")),
    (
        OWNERS_TOKEN,
        {"POST": 200},
        below(
            "/turns/{}",
            """edit regenerate continue keep split stop approve deny star unstar ask draft-note bring-back
            replay replay/estimate edit-and-replay keep-only restore pin unpin leave-out put-back
            tool-results share keep-following""",
        ),
    ),
    (OWNERS_TOKEN, {"POST": 204}, "/turns/{}/report"),
    (OWNERS_TOKEN, {"GET": 200}, "/replays/{}"),
    (OWNERS_TOKEN, {"POST": 200}, "/replays/{}/stop /replays/{}/resume"),
    (OWNERS_TOKEN, {"POST": 200}, "/turns/{}/experiment /turns/{}/experiment/estimate"),
    (OWNERS_TOKEN, {"GET": 200}, "/conversations/{}/experiments /experiments/{}/csv"),
    (OWNERS_TOKEN, {"GET": 200, "PATCH": 200, "DELETE": 204}, "/experiments/{}"),
    (OWNERS_TOKEN, {"PUT": 200}, "/experiments/{}/picks/{}"),
    (OWNERS_TOKEN, {"PATCH": 200, "DELETE": 200}, "/experiments/{}/variants/{}"),
    (OWNERS_TOKEN, {"POST": 200}, "/experiments/{}/variants/{}/preset"),
    (
        OWNERS_TOKEN,
        {"POST": 200},
        below("/experiments/{}", "messages stop resume variants estimate cells/{}/retry variants/{}/go-on"),
    ),
    (ANY_TOKEN, {"GET": 200, "PUT": 200}, "/instructions"),
    (ANY_TOKEN, {"GET": 200, "POST": 200}, "/prompts"),
    (OWNERS_TOKEN, {"PATCH": 200, "DELETE": 204}, "/presets/{} /prompts/{}"),
    (OWNERS_TOKEN, {"DELETE": 204}, "/shares/{} /trash/turns/{} /trash/conversations/{}"),
]
CASES = {
    (name, method): (refusals, status)
    for refusals, statuses, names in [*PAGES, *API]
    for name in names.split()
    for method, status in statuses.items()
}
