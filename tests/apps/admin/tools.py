from functools import partial

from pydantic import BaseModel, Field

from flask_webmcp import WebMCP, expose_endpoint


class Page(BaseModel):
    page: int = Field(0, ge=0, description="The page's number, from 0.")


class Record(BaseModel):
    id: int = Field(description="The post's number.")


class Summary(Record):
    title: str


class Posts(BaseModel):
    posts: list[Summary] = Field(validation_alias="data")


def add_tools(app):
    posts = app.view_functions["post.index_view"].__self__
    app.config["WEBMCP_FLASH_STATUSES"] = {"success": "ok", "error": "invalid_input"}
    WebMCP(app)
    read = partial(expose_endpoint, app, effect="read_only", follow=True)
    write = partial(expose_endpoint, app, effect="write", follow=True)

    read("post.index_view", name="list_posts", description="List.", query=Page, returns=Posts)
    read("post.details_view", name="read_post", description="Read.", query=Record, text="table")
    write("post.create_view", name="create_post", description="Add.", form=posts.get_create_form())
    edit = {"query": Record, "form": posts.get_edit_form(), "edit": True}
    write("post.edit_view", name="edit_post", description="Change a post.", **edit)
    delete = {"effect": "consequential", "form": posts.get_delete_form()}
    write("post.delete_view", name="delete_post", description="Delete a post.", **delete)
