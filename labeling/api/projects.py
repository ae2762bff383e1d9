"""Projects and their settings, and the caller's own tokens."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from rest_framework import generics, serializers

from labeling import credentials, projects
from labeling.api.base import ProjectView
from labeling.dimensions import Colour, validate_key
from labeling.models import Project, Token


class DimensionSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(validators=[validate_key])
    name = serializers.CharField(max_length=40)
    guideline = serializers.CharField(max_length=1000, required=False, allow_blank=True)
    colour = serializers.ChoiceField(Colour.choices, required=False)

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        """A PATCH makes every field optional, but a dimension is always given whole."""
        if missing := {"key", "name"} - attrs.keys():
            raise serializers.ValidationError(dict.fromkeys(missing, self.error_messages["required"]))
        return attrs


class ProjectSerializer(serializers.ModelSerializer[Project]):
    dimensions = DimensionSerializer(many=True, required=False)

    class Meta:
        model = Project
        fields = ["slug", *projects.SETTINGS, "dimensions", "active_version", "is_demo"]
        read_only_fields = ["active_version", "is_demo"]

    def create(self, validated_data: dict[str, Any]) -> Project:
        return projects.create(self.context["request"].user, **validated_data)


class SettingsSerializer(ProjectSerializer):
    class Meta(ProjectSerializer.Meta):
        read_only_fields = ["slug", *ProjectSerializer.Meta.read_only_fields]

    def update(self, instance: Project, validated_data: dict[str, Any]) -> Project:
        return projects.update(self.context["view"].member, **validated_data)


class TokenSerializer(serializers.ModelSerializer[Token]):
    token = serializers.CharField(read_only=True, help_text="Given once, when the token is made.")

    class Meta:
        model = Token
        fields = ["id", "name", "created_at", "token"]
        read_only_fields = ["created_at"]

    def create(self, validated_data: dict[str, Any]) -> Any:
        secret = credentials.new_token(self.context["request"].user, validated_data["name"])
        return vars(Token.objects.get(digest=credentials.digest(secret))) | {"token": secret}


class Projects(generics.ListCreateAPIView[Project]):
    """Your projects. The manager of one may create another."""

    serializer_class = ProjectSerializer
    queryset = Project.objects.none()

    def get_queryset(self) -> QuerySet[Project]:
        return Project.objects.filter(memberships__user=cast(User, self.request.user))


class Settings(ProjectView, generics.RetrieveUpdateAPIView[Any]):
    """A project's settings and dimensions."""

    serializer_class = SettingsSerializer
    http_method_names = ["get", "patch", "options"]

    def get_object(self) -> Project:
        return self.project


class TokenView(generics.GenericAPIView[Token]):
    serializer_class = TokenSerializer
    queryset = Token.objects.none()

    def get_queryset(self) -> QuerySet[Token]:
        return cast(User, self.request.user).tokens.all()


class Tokens(TokenView, generics.ListCreateAPIView[Token]):
    """Your API tokens."""


class OneToken(TokenView, generics.DestroyAPIView[Token]):
    """Revokes one of your tokens."""
