"""A run as a curl command."""

import json
import shlex
from urllib.parse import quote

from descentlab.operations.context import Context
from descentlab.operations.exports.models import CurlRequest, Export
from descentlab.operations.runs.plans import filled_request, plan_request


def export_curl(request: CurlRequest, context: Context) -> Export:
    """A command for a POSIX shell that repeats the run, with every default filled in."""
    run = filled_request(plan_request(context.problem(request), request), request.max_points)
    fields = run.model_dump(mode="json", exclude_none=True)
    # JSON escapes every line end within a text, so no text can end the here-document.
    body = ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in fields.items())
    url = shlex.quote(f"{str(request.server).rstrip('/')}/api/v1/runs")
    code = f" -H 'X-Class-Code: {quote(request.class_code)}'" if request.class_code else ""
    command = (
        f"curl --globoff {url}{code} \\\n  -H 'Content-Type: application/json' --data-binary @- <<'JSON'"
    )
    return Export(filename="descentlab-run.sh", content=f"{command}\n{{\n{body}\n}}\nJSON\n")
