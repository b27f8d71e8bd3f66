from functools import partial

from flask_webmcp import WebMCP, expose_endpoint


def add_tools(app):
    WebMCP(app)
    offer = partial(expose_endpoint, app, scope="site", follow=True)
    offer("api.list_posts", effect="read_only")
    offer("api.read_post", effect="read_only")
    offer("api.create_post", effect="write")
    offer("api.edit_post", effect="write")
    offer("api.delete_post", effect="consequential")
