from allauth.account.admin import EmailAddress
from allauth.account.decorators import secure_admin_login
from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth.models import Group
from django.http import HttpResponseRedirect
from django.urls import reverse

from conversations.admin.audit_log import AuditAdmin
from conversations.admin.conversations import ConversationAdmin
from conversations.admin.people import GroupAdmin, InviteAdmin, UserAdmin
from conversations.admin.queue import QueueAdmin
from conversations.admin.spending import AllowanceAdmin, UsageAdmin
from conversations.models import Allowance, AuditEntry, Conversation, Flag, Invite, UsageRecord, User

# Django's own login form has no limit on failed attempts, so not even staff may reach it.
admin.site.login = secure_admin_login(  # type: ignore[method-assign]
    lambda request: HttpResponseRedirect(get_next_redirect_url(request) or reverse("admin:index"))
)
# Coppice sends no email, and linking a provider's identity by hand would be a way into anyone's account.
admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken, Group])
admin.site.register(Allowance, AllowanceAdmin)
admin.site.register(AuditEntry, AuditAdmin)
admin.site.register(Conversation, ConversationAdmin)
admin.site.register(Flag, QueueAdmin)
admin.site.register(Group, GroupAdmin)
admin.site.register(Invite, InviteAdmin)
admin.site.register(UsageRecord, UsageAdmin)
admin.site.register(User, UserAdmin)
