"""The same tools with fastapi-webmcp."""

from fastapi import FastAPI
from fastapi_webmcp import FastAPIWebMCP, webmcp_tool

from .work import TOOLS, Query, Slot, find_slots

app = FastAPI()
webmcp = FastAPIWebMCP(app)


def add_route(number: int) -> None:
    @app.post(f"/slots/{number}" if number else "/slots", operation_id=f"slots_{number}")
    @webmcp_tool(description="Find free appointment times.")
    async def slots(query: Query) -> list[Slot]:
        return find_slots(query.date, query.service, query.people)


for number in range(TOOLS):
    add_route(number)
webmcp.mount(page="/agent")
