"""One call, from the request's arrival to its envelope.

A call meets the modules in this order: ``dispatch``, ``call``, ``gate``, ``confirm``, ``once``,
then the app's own code, then ``outcome`` or ``errors``, and ``respond``.
"""
