from rest_framework.pagination import CursorPagination


class ByKey(CursorPagination):
    """The last page of a long list costs no more than the first."""

    ordering = "pk"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000
