"""The same tools with webmcp-django."""

from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template import engines
from django.urls import path
from webmcp_django.tools import Tool, freeze_registry, register

from .work import TOOLS, Query, find_slots

settings.configure(
    SECRET_KEY="for benchmarks",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.staticfiles", "webmcp_django"],
    STATIC_URL="/static/",
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates"}],
)
app = StaticFilesHandler(get_wsgi_application())

NAMES = [f"slots_{number}" for number in range(TOOLS)]
for name in NAMES:
    register(
        Tool(
            name=name,
            description="Find free appointment times.",
            input_schema={
                "type": "object",
                "properties": {
                    "date": {"type": "string"},
                    "service": {"type": "string"},
                    "people": {"type": "integer"},
                },
                "required": ["date"],
            },
            endpoint={"path": "/slots", "method": "POST"},
        )
    )
freeze_registry()

PAGE = engines["django"].from_string(
    "{% load webmcp %}<!doctype html><title>Slots</title>{% webmcp_csrf_meta %}"
    "{% webmcp_manifest " + " ".join(f'"{name}"' for name in NAMES) + " %}{% webmcp_runtime %}"
)


def page(request: HttpRequest) -> HttpResponse:
    return HttpResponse(PAGE.render({}, request))


def slots(request: HttpRequest) -> JsonResponse:
    query = Query.model_validate_json(request.body)
    found = find_slots(query.date, query.service, query.people)
    return JsonResponse([slot.model_dump(mode="json") for slot in found], safe=False)


urlpatterns = [path("", page), path("slots", slots)]
