/* global SwaggerUIBundle */
// A file of its own, because the content security policy allows no inline script.
const spec = await (await fetch("/openapi.json")).json();

// Swagger UI would fill the upload's optional fields with made-up values, which override the reading.
for (const field of Object.values(spec.components.schemas.Upload.properties)) field.example = "";

SwaggerUIBundle({
  spec,
  dom_id: "#swagger-ui",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  // A header can't hold a Korean class code as it is typed.
  requestInterceptor(request) {
    const code = request.headers["X-Class-Code"];
    if (code) request.headers["X-Class-Code"] = code.replace(/[^ -~]+/g, encodeURIComponent);
    return request;
  },
  // Colouring a trajectory of thousands of numbers freezes the tab.
  syntaxHighlight: false,
});
