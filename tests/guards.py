"""One guard in many shapes. ``SHAPES[name](check)`` is a decorator that runs ``check`` first."""

import functools
from types import SimpleNamespace

import decorator
import wrapt
from pydantic import validate_call


def plain(check):
    def guard(view):
        @functools.wraps(view)
        def wrapper(*args, **kwargs):
            check()
            return view(*args, **kwargs)

        return wrapper

    return guard


def by_set(check):
    guarded = set()

    def guard(view):
        guarded.add(view)

        @functools.wraps(view)
        def wrapper(*args, **kwargs):
            if view in guarded:
                check()
            return view(*args, **kwargs)

        return wrapper

    return guard


def by_own_attribute(check):
    def guard(view):
        @functools.wraps(view)
        def wrapper(*args, **kwargs):
            wrapper.check()
            return view(*args, **kwargs)

        wrapper.check = check
        return wrapper

    return guard


def through_object(check):
    def guard(view):
        holder = SimpleNamespace(view=view)
        return functools.wraps(view)(
            lambda *args, **kwargs: check() or holder.view(*args, **kwargs)
        )

    return guard


def through_validate_call(check):
    return lambda view: plain(check)(validate_call(view))


def through_partial(check):
    def run(view, *args, **kwargs):
        check()
        return view(*args, **kwargs)

    return lambda view: functools.wraps(view)(functools.partial(run, view))


def calling_itself(check):
    def guard(view):
        @functools.wraps(view)
        def wrapper(checked=False, **kwargs):
            return view(**kwargs) if checked else check() or wrapper(True, **kwargs)

        return wrapper

    return guard


def as_class(check):
    class Guard:
        def __init__(self, view):
            functools.update_wrapper(self, view)

        def __call__(self, *args, **kwargs):
            check()
            return self.__wrapped__(*args, **kwargs)

    return Guard


def as_class_with_own_attribute(check):
    class Guard:
        def __init__(self, view):
            self.view = view
            functools.update_wrapper(self, view)

        def __call__(self, *args, **kwargs):
            check()
            return self.view(*args, **kwargs)

    return Guard


def with_wrapt(check):
    return wrapt.decorator(lambda view, instance, args, kwargs: check() or view(*args, **kwargs))


def with_decorator_package(check):
    def run(view, *args, **kwargs):
        check()
        return view(*args, **kwargs)

    return decorator.decorator(run)


def without_wraps(check):
    def guard(view):
        def wrapper(**kwargs):
            check()
            return view(**kwargs)

        return wrapper

    return guard


def copying_the_name(check):
    def guard(view):
        wrapper = without_wraps(check)(view)
        wrapper.__name__, wrapper.__qualname__ = view.__name__, view.__qualname__
        return wrapper

    return guard


#: The shapes that pass on the attributes of what they wrap, as ``functools.wraps`` does.
WITH_WRAPS = {
    shape.__name__: shape
    for shape in (
        *(plain, by_set, by_own_attribute, through_object, through_validate_call),
        *(through_partial, calling_itself, as_class, with_wrapt, with_decorator_package),
        as_class_with_own_attribute,
    )
}
SHAPES = WITH_WRAPS | {shape.__name__: shape for shape in (without_wraps, copying_the_name)}
