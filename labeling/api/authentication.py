from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions

from labeling import credentials


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            return User.objects.get(tokens__digest=credentials.digest(key), is_active=True), None
        except User.DoesNotExist:
            raise exceptions.AuthenticationFailed(_("This token is unknown or has been revoked.")) from None
