from flask import current_app
from flask_admin.contrib.sqla import ModelView
from flask_admin.form import SecureForm
from flask_login import current_user

TEMPLATES = {
    "master.html": """{% extends "admin/base.html" %}
        {% block head_tail %}<link rel="icon" href="data:,">{{ webmcp_script() }}{% endblock %}"""
}


class PostAdmin(ModelView):
    form_base_class = SecureForm
    form_columns = column_list = column_details_list = ("title", "body", "pinned")
    column_default_sort = ("id", True)
    can_view_details = True
    page_size = 2

    def is_accessible(self):
        return current_user.is_authenticated

    def inaccessible_callback(self, name, **kwargs):
        return current_app.login_manager.unauthorized()
