from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response

from boards import annex, downloads, panel, profiles, releases, sep, tables
from boards.forms import SelectionForm
from boards.models import Release
from labeling import listing, parameters, searching
from labeling.api.base import ACCEPTED, ProjectView, ScoresField, flag
from labeling.api.corpus import ScoredBiographySerializer, describe_rows
from labeling.exports import DIALECTS, FORMATS
from labeling.models import Biography, Company, Director, DirectorType, Gender, Project
from modeling.api.versions import WaitSerializer, still_computing

SEARCH = OpenApiParameter("q", description="Words of the name. Accents and case are ignored.")
SELECTION = [
    OpenApiParameter("type", enum=DirectorType.values, many=True, description="By default independent or unknown."),
    OpenApiParameter("gender", enum=Gender.values),
    OpenApiParameter("sector"),
    OpenApiParameter("company", int),
    OpenApiParameter(
        "source", enum=["model"], description="Use the model's scores even where an expert has given any."
    ),
    OpenApiParameter("periods", description="As in 2004-2007,2008-2013."),
]
FILE = [
    OpenApiParameter("ending", location="path", enum=list(FORMATS)),
    OpenApiParameter("dialect", enum=list(DIALECTS), description="Of CSV."),
    flag("codebook", "The table's codebook instead of the table."),
]
A_FILE_OR_WAIT = {(200, "*/*"): OpenApiTypes.BINARY, 202: WaitSerializer}


class DirectorSerializer(serializers.ModelSerializer[Director]):
    class Meta:
        model = Director
        fields = ["id", "name", "split"]


class CareerSerializer(DirectorSerializer):
    biographies = ScoredBiographySerializer(many=True)

    class Meta(DirectorSerializer.Meta):
        fields = [*DirectorSerializer.Meta.fields, "biographies"]


class CompanySerializer(serializers.ModelSerializer[Company]):
    class Meta:
        model = Company
        fields = ["id", "name", "nif", "sector", "isin"]


class SummarySerializer(serializers.Serializer[Any]):
    first = serializers.IntegerField(help_text="The first year.")
    last = serializers.IntegerField()
    companies = serializers.IntegerField()
    board_size = serializers.FloatField()
    directors = serializers.IntegerField()
    by_expert = serializers.IntegerField()
    by_model = serializers.IntegerField()
    unscored = serializers.IntegerField()
    sep = ScoresField(allow_null=True)
    intervals = serializers.DictField(allow_null=True, help_text="95%, from resampling companies.")


class MarketSerializer(serializers.Serializer[Any]):
    model_version = serializers.IntegerField(allow_null=True)
    years = SummarySerializer(many=True)
    periods = SummarySerializer(many=True)


class BoardSerializer(serializers.Serializer[Any]):
    company = CompanySerializer()
    year = serializers.IntegerField(allow_null=True)
    years = serializers.ListField(child=serializers.IntegerField())
    biographies = ScoredBiographySerializer(many=True)
    gaps = serializers.ListField(child=serializers.CharField(), help_text="Dimensions in which nobody scores 0.5.")
    own = SummarySerializer(allow_null=True)
    peers = SummarySerializer(allow_null=True, help_text="Its sector, or the market if it has none.")


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    model_version = serializers.IntegerField(source="version.number", read_only=True, allow_null=True)
    frozen = serializers.BooleanField(source="is_frozen", read_only=True)

    class Meta:
        model = Release
        fields = ["id", "name", "selection", "model_version", "job", "frozen", "created_at", "erased_rows"]
        read_only_fields = ["selection", "job", "created_at", "erased_rows"]


def describe_summary(project: Project, summary: dict[str, Any] | None) -> dict[str, Any] | None:
    return summary and summary | {
        name: summary[name] and project.by_key(summary[name]) for name in ("sep", "intervals")
    }


def describe_market(project: Project, market: dict[str, Any], version: int | None) -> dict[str, Any]:
    summaries = {part: [describe_summary(project, row) for row in market[part]] for part in ("years", "periods")}
    return {"model_version": version, **summaries}


class NamedView(ProjectView):
    def get_queryset(self) -> QuerySet[Any]:
        query = self.request.query_params.get("q", "")
        return self.serializer_class.Meta.model.objects.filter(searching.matching(query), project=self.project)  # type: ignore[union-attr]


@extend_schema(parameters=[SEARCH])
class Directors(NamedView, generics.ListAPIView[Any]):
    """The project's directors."""

    serializer_class, queryset = DirectorSerializer, Director.objects.none()


class OneDirector(NamedView):
    serializer_class, queryset = DirectorSerializer, Director.objects.none()

    @extend_schema(responses=CareerSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """A director's biographies, with the experts' and the model's scores."""
        director = self.get_object()
        rows = describe_rows(self.project, profiles.career(self.member, director)["rows"])
        return Response(DirectorSerializer(director).data | {"biographies": rows})


@extend_schema(parameters=[SEARCH])
class Companies(NamedView, generics.ListAPIView[Any]):
    """The project's companies."""

    serializer_class, queryset = CompanySerializer, Company.objects.none()


class OneCompany(NamedView):
    serializer_class, queryset = CompanySerializer, Company.objects.none()

    @extend_schema(
        responses=BoardSerializer, parameters=[OpenApiParameter("year", int, description="By default the last.")]
    )
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """A board's skills matrix, its SEP beside its sector's, and what nobody on it has."""
        company = self.get_object()
        board = profiles.board(self.member, company, parameters.number(request.query_params, "year"))
        return Response(
            {
                "company": CompanySerializer(company).data,
                **{name: board[name] for name in ("year", "years")},
                "biographies": describe_rows(self.project, board["rows"]),
                "gaps": [dimension.key for dimension in board["gaps"]],
                **{name: describe_summary(self.project, board[name]) for name in ("own", "peers")},
            }
        )


class Market(ProjectView):
    @extend_schema(responses=MarketSerializer, parameters=SELECTION)
    def get(self, request: Request, slug: str) -> Response:
        """The mean SEP over companies, by year and by period."""
        selection = SelectionForm(self.project, request.query_params).selection()
        market = sep.market(sep.boards(panel.load(self.project), selection), selection.periods)
        return Response(describe_market(self.project, market, self.project.active_version))


class ReleaseView(ProjectView):
    serializer_class, queryset = ReleaseSerializer, Release.objects.none()

    def get_queryset(self) -> QuerySet[Release]:
        return self.project.releases.select_related("version").defer("version__snapshot")


class Releases(ReleaseView, generics.ListAPIView[Any]):
    """Frozen panels."""

    @extend_schema(responses={202: ReleaseSerializer}, parameters=SELECTION)
    def post(self, request: Request, slug: str) -> Response:
        """Freezes the labels, aliases, active model and these filters under a name."""
        selection = SelectionForm(self.project, request.query_params).selection()
        return Response(
            ReleaseSerializer(releases.start(self.member, self.validated()["name"], selection)).data, ACCEPTED
        )


class OneRelease(ReleaseView):
    @extend_schema(responses={200: MarketSerializer, 202: WaitSerializer})
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The market's SEP as it was frozen."""
        release = self.get_object()
        if release.market is None:
            return still_computing()
        return Response(describe_market(self.project, release.market, release.version and release.version.number))


class AnyAccept(BaseContentNegotiation):
    """The address chooses the file's type, whatever the Accept header says."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class Export(ProjectView):
    content_negotiation_class = AnyAccept

    @extend_schema(
        responses=A_FILE_OR_WAIT,
        parameters=[OpenApiParameter("name", location="path", enum=list(tables.EXPORTS)), *FILE, *SELECTION],
    )
    def get(self, request: Request, slug: str, name: str, ending: str) -> HttpResponseBase:
        """A table as a file. 202 while the active model still has texts to score."""
        try:
            return downloads.live(self.member, name, ending, request.query_params)
        except downloads.Unscored:
            return still_computing()


class ReleaseExport(ReleaseView):
    content_negotiation_class = AnyAccept

    @extend_schema(
        responses=A_FILE_OR_WAIT,
        parameters=[OpenApiParameter("name", location="path", enum=releases.FROZEN), *FILE],
        operation_id="releases_export",
    )
    def get(self, request: Request, slug: str, pk: int, name: str, ending: str) -> HttpResponseBase:
        """A table of a release as a file."""
        return downloads.frozen(self.member, self.get_object(), name, ending, request.query_params)


@extend_schema_view(get=extend_schema(responses=A_FILE_OR_WAIT, filters=True))
class Annex(ProjectView):
    content_negotiation_class = AnyAccept
    queryset, filterset_class = Biography.objects.none(), listing.BiographyFilter

    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """A self-contained HTML annex of the chosen biographies. 202 while their explanations are computed."""
        try:
            return annex.download(self.member, request.query_params)
        except annex.Unexplained:
            return still_computing()
