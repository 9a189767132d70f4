"""The store's HTTP dependency, which is not instrumented. A call takes as many milliseconds as it asks for."""

import time

from flask import Flask, request  # type: ignore[import-not-found]  # only the guest has it


def price() -> str:
    if "ms" in request.args:
        time.sleep(int(request.args["ms"]) / 1000)
    return "42"


app = Flask(__name__)
app.add_url_rule("/price", view_func=price)
