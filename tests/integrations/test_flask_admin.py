"""Flask-Admin's own kinds of field. tests/browser/test_existing_apps.py has a whole admin."""

from io import BytesIO

from flask_admin.form import FileUploadField
from flask_admin.model.fields import AjaxSelectField
from flask_wtf import FlaskForm
from wtforms.validators import InputRequired

from flask_webmcp import expose_endpoint


def test_an_upload_is_a_file_and_a_looked_up_choice_is_an_id(app, tools, tmp_path):
    class Loader:
        def get_one(self, id):
            return f"user {id}"

    class Form(FlaskForm):
        photo = FileUploadField("Photo", [InputRequired()], base_path=str(tmp_path))
        owner = AjaxSelectField(Loader(), "Owner")

    def view():
        form = Form()
        return [form.owner.data, form.photo.data.filename]

    app.add_url_rule("/it", "it", view, methods=["POST"])
    expose_endpoint(app, "it", effect="write", description="Add.", form=Form)
    assert list(tools.tools()[0]["inputSchema"]["properties"]) == ["owner"]
    answer = tools.call("it", {"owner": "7"}, files={"photo": (BytesIO(b"a"), "a.png")})
    assert answer["data"] == ["user 7", "a.png"]
