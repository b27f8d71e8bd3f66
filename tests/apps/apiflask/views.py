from apiflask import APIBlueprint, PaginationSchema, Schema, abort, pagination_builder
from apiflask.fields import Boolean, Integer, List, Nested, String
from apiflask.validators import Length, NoneOf, Range

from tests.apps.common import Post, db, newest_first

api = APIBlueprint("api", __name__, url_prefix="/api/posts")


class PostIn(Schema):
    title = String(required=True, validate=[Length(1, 80), NoneOf(["x"])])
    body = String(allow_none=True)
    pinned = Boolean(load_default=False)


class PostOut(PostIn):
    id = Integer()


class PageIn(Schema):
    page = Integer(load_default=1, validate=Range(min=1))


class PageOut(Schema):
    posts = List(Nested(PostOut))
    pagination = Nested(PaginationSchema)


def find(id):
    return db.session.get(Post, id) or abort(404, f"There is no post {id}.")


@api.get("/")
@api.input(PageIn, location="query")
@api.output(PageOut)
def list_posts(query_data):
    """List posts, newest first."""
    found = db.paginate(newest_first(), page=query_data["page"], per_page=2)
    return {"posts": found.items, "pagination": pagination_builder(found)}


@api.get("/<int:id>")
@api.output(PostOut)
def read_post(id):
    """Read a post."""
    return find(id)


@api.post("/")
@api.input(PostIn)
@api.output(PostOut, status_code=201)
def create_post(json_data):
    """Publish a post."""
    db.session.add(post := Post(**json_data))
    db.session.commit()
    return post


@api.patch("/<int:id>")
@api.input(PostIn(partial=True))
@api.output(PostOut)
def edit_post(id, json_data):
    """Change a post."""
    post = find(id)
    for name, value in json_data.items():
        setattr(post, name, value)
    db.session.commit()
    return post


@api.delete("/<int:id>")
@api.output({}, status_code=204)
def delete_post(id):
    """Delete a post."""
    db.session.delete(find(id))
    db.session.commit()
    return ""
