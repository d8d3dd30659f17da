from django.http import HttpRequest
from ninja.security import HttpBearer

from conversations.db.connections import in_database
from conversations.models import User
from conversations.queries.access import user_with_token


class ApiRequest(HttpRequest):
    auth: User


class TokenAuth(HttpBearer):
    async def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return await in_database(user_with_token, token)
