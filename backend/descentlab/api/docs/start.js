/* global SwaggerUIBundle */
// A file of its own, because the content security policy allows no inline script.
SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#swagger-ui",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  // Colouring a trajectory of thousands of numbers freezes the tab.
  syntaxHighlight: false,
});
