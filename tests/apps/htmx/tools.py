from functools import partial

from pydantic import BaseModel

from flask_webmcp import WebMCP, expose_endpoint
from tests.apps.blog.tools import Page, Posts


class Fields(BaseModel):
    title: str
    body: str = ""
    pinned: bool = False


def add_tools(app):
    app.config["WEBMCP_FLASH_STATUSES"] = {"success": "ok"}
    WebMCP(app)
    offer = partial(expose_endpoint, app, headers={"HX-Request": "true"}, follow="#list")
    read, write = partial(offer, effect="read_only"), partial(offer, effect="write")

    read("board.index", name="list_posts", description="List posts.", query=Page, returns=Posts)
    read("board.show", name="read_post", description="Read.", text="article", follow="#post")
    write("board.create", name="create_post", description="Publish a post.", form=Fields)
    write("board.update", name="edit_post", description="Change a post.", form=Fields, edit=True)
    offer("board.delete", name="delete_post", description="Delete.", effect="consequential")
