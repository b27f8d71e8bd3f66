import pytest
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_admin.theme import Bootstrap4Theme
from flask_babel import Babel
from flask_sqlalchemy import SQLAlchemy
from jinja2 import DictLoader
from sqlalchemy import NullPool
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tests.apps.admin.views import TEMPLATES


@pytest.fixture
def add_accounts(app):
    options = {"SQLALCHEMY_ENGINE_OPTIONS": {"poolclass": NullPool}}
    app.config.update(options, SQLALCHEMY_DATABASE_URI="sqlite:///accounts.sqlite3")
    app.jinja_loader = DictLoader(TEMPLATES)
    Babel(app)
    db = SQLAlchemy(app)

    class Team(db.Model):
        id: Mapped[int] = mapped_column(primary_key=True)

        def __str__(self):
            return "Night shift"

    class Account(db.Model):
        id: Mapped[int] = mapped_column(primary_key=True)
        name: Mapped[str]
        password_hash: Mapped[str] = mapped_column(default="scrypt:hash")
        team_id: Mapped[int | None] = mapped_column(db.ForeignKey(Team.id))
        team: Mapped[Team | None] = relationship()

    def add_accounts(*names, **settings):
        with app.app_context():
            db.create_all()
            db.session.add_all(Account(name=name, team=Team()) for name in names)
            db.session.commit()
        columns = {"column_list": ["name", "password_hash", "team"], "can_view_details": True}
        view = type("Accounts", (ModelView,), columns | settings)(Account, db)
        Admin(app, theme=Bootstrap4Theme(base_template="master.html")).add_view(view)

    return add_accounts


@pytest.mark.slow
def test_no_tool_gives_or_takes_a_passwords_column(add_accounts, drafted):
    add_accounts("First", column_filters=["name"])
    result = drafted("/admin/account/")
    listed = result.call("list_accounts", "/admin/account/")["data"]
    assert listed == {"accounts": [{"id": 1, "name": "First", "team": "Night shift"}]}
    assert "Drafted:\n  list_accounts, delete_account\n" in result.stderr
    assert "The filters and actions of account" in result.stderr


@pytest.mark.slow
def test_nor_does_an_empty_list_and_the_view_decides_what_is_allowed(add_accounts, drafted):
    add_accounts(can_delete=False)
    assert "No tool." in drafted("/admin/account/").stderr
