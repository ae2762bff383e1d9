from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions

from labeling import credentials


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := credentials.owner_of(key):
            return user, None
        raise exceptions.AuthenticationFailed(_("This token is unknown or has been revoked."))
