from functools import partial

from flask_webmcp import WebMCP, expose_endpoint


def add_tools(app):
    WebMCP(app)
    offer = partial(expose_endpoint, app, scope="site", follow=True)
    offer("api.Posts", name="list_posts", effect="read_only")
    offer("api.OnePost", name="read_post", effect="read_only")
    offer("api.Posts", name="create_post", effect="write")
    offer("api.OnePost", name="edit_post", effect="write", method="PATCH")
    offer("api.OnePost", name="delete_post", effect="consequential", method="DELETE")
