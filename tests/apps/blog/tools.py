from functools import partial

from pydantic import BaseModel, Field

from flask_webmcp import WebMCP, expose_endpoint

from .views import PostForm


class Page(BaseModel):
    page: int = Field(1, ge=1, description="The page's number.")


class Summary(BaseModel):
    id: int
    title: str


class Posts(BaseModel):
    posts: list[Summary]


def add_tools(app):
    app.config["WEBMCP_FLASH_STATUSES"] = {"success": "ok", "error": "invalid_input"}
    WebMCP(app)
    read = partial(expose_endpoint, app, effect="read_only", follow=True)
    write = partial(expose_endpoint, app, effect="write", follow=True)
    id = {"id": "The post's number."}

    read("blog.index", name="list_posts", description="List posts.", query=Page, returns=Posts)
    read("blog.show", name="read_post", description="Read a post.", text="main", params=id)
    write("blog.create", name="create_post", description="Publish a post.", form=PostForm)
    edit = partial(write, "blog.update", form=PostForm, edit=True)
    edit(name="edit_post", description="Change a post.", params=id)
    edit(name="edit_this_post", description="Change the post on this page.", from_page=["id"])
    write(
        "blog.delete", name="delete_post", description="Delete.", effect="consequential", params=id
    )
