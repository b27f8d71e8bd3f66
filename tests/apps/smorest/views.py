from flask.views import MethodView
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from tests.apps.common import Post, db, newest_first

api = Blueprint("api", __name__, url_prefix="/api/posts")


class PostSchema(Schema):
    id = fields.Integer(dump_only=True)
    title = fields.String(required=True, validate=[validate.Length(1, 80), validate.NoneOf(["x"])])
    body = fields.String(allow_none=True)
    pinned = fields.Boolean(load_default=False)


class ChangesSchema(PostSchema):
    pass


@api.route("/")
class Posts(MethodView):
    @api.response(200, PostSchema(many=True))
    @api.paginate(page_size=2)
    def get(self, pagination_parameters):
        """List posts, newest first."""
        asked = pagination_parameters
        found = db.paginate(newest_first(), page=asked.page, per_page=asked.page_size)
        asked.item_count = found.total
        return found.items

    @api.arguments(PostSchema)
    @api.response(201, PostSchema)
    def post(self, data):
        """Publish a post."""
        db.session.add(post := Post(**data))
        db.session.commit()
        return post


@api.route("/<int:id>")
class OnePost(MethodView):
    @api.response(200, PostSchema)
    def get(self, id):
        """Read a post."""
        return db.get_or_404(Post, id)

    @api.arguments(ChangesSchema(partial=True))
    @api.response(200, PostSchema)
    def patch(self, data, id):
        """Change a post."""
        post = db.get_or_404(Post, id)
        for name, value in data.items():
            setattr(post, name, value)
        db.session.commit()
        return post

    @api.response(204)
    def delete(self, id):
        """Delete a post."""
        db.session.delete(db.get_or_404(Post, id))
        db.session.commit()
