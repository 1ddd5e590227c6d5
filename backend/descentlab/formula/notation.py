"""The patterns of what people type: plain text, TeX and code."""

import re

COMMENT = r"\#(?!\s*=)[^\n]*|;\s*%[^\n]*"
_MODULES = "np|numpy|jnp|jax|torch|tf|math|Math|sp|sympy|scipy|special|nn|functional|F|linalg"
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
# Σ with its bounds, as in \sum_{i=1}^{n-1}. Some keyboards have only the Greek capitals.
SERIES = r"(?:\\?(?:sum|prod)|[∑∏ΣΠ])(?:\\(?:no)?limits)?\s*_\s*\{\s*[A-Za-z]\s*=[^{}=]*\}"
BOUNDS = re.compile(
    r"[^{]*\{\s*(?P<counter>\w)\s*=(?P<first>[^{}]*)\}\s*\^\s*"
    r"(?:\{(?P<braced>[^{}]*)\}|\((?P<round>[^()]*)\)|(?P<bare>[0-9]+|[A-Za-z]))"
)
TOKEN = re.compile(
    rf"""(?P<number>{NUMBER})
    | (?P<series>{SERIES})
    | (?:(?:{_MODULES})\.)+(?P<member>[A-Za-z]+)
    | (?P<word>[A-Za-z]+)
    | (?P<space>\s+|[~&]|\\[,;:!\\\s]|\\(?:q?quad|displaystyle|textstyle)(?![A-Za-z])|{COMMENT}
        | \\label\{{[^{{}}]*\}} | :\s*(?:float|np\.ndarray|(?:torch\.)?Tensor)\b)
    | (?P<matrix>@|%\*%|‖|(?:\\left)?\\\||(?<=[\w)\]])(?:\.?'|\.T\b)|⊤)
    | \.(?P<method>[a-z]+)(?=(?:[0-9]+p?)?\()
    | (?:\.(?=[*/^]))?(?P<symbol>\*\*|[-+*/^,;|])
    | \\?(?P<open>[{{⌊]) | \\?(?P<close>[}}⌋]) | (?P<round>[()\[\]])
    | \\(?P<bar>left|right)\s*(?:\||\\[lr]?vert)
    | (?P<size>\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z]))
    | \\(?:operatorname|math(?:rm|it|bf|sf)|text|boldsymbol|bm|vec)\s*\{{\s*\\?(?P<styled>[A-Za-z]+)\s*\}}
    | \\(?:var(?=[a-z]))?(?P<command>[A-Za-z]+)
    | `(?P<quoted>[^`]*)`
    | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_SUBSCRIPT = r"_(?:([0-9]+|[A-Za-z]+?(?=[A-Za-z]_|[^A-Za-z]|$))|\{\s*([A-Za-z0-9]+)\s*\})"
_TEX_SUBSCRIPT = r"_\{\s*\\(?:(max|min)|(?:text|mathrm)\s*\{\s*([A-Za-z0-9]+)\s*\})\s*\}"
_ALL_ROWS = r"[(\[](?::|\.\.\.), ?([0-9]+)[)\]]"  # As in x[:, 0].
INDEX = re.compile(rf"([0-9]+)|\[([0-9]+)\]|{_SUBSCRIPT}|{_TEX_SUBSCRIPT}|{_ALL_ROWS}")
ROUND_INDEX = re.compile(r"\(([0-9]+)\)")  # As in MATLAB's x(1).
COUNTED_INDEX = re.compile(r"_([A-Za-z])|_\{([^{}]*)\}|\[([^\[\]]*)\]|\(([^()]*)\)")  # As in x_{i+1}.
LETTER = re.compile("[A-Za-z]")
SECOND_INDEX = re.compile(r"[A-Za-z]\s*[A-Za-z0-9]|,")
POWER_THEN_INDEX = re.compile(rf"\^(?:[0-9]|\{{[-0-9./]+\}}|\([-0-9]+\))(?={_SUBSCRIPT})")  # As in w^2_1.
INDEX_MARK = re.compile(r"_(?=[0-9]+$)")
LOG_BASE = re.compile(r"(2|10)(?![0-9.])|_(?:(10|[0-9]|e)|\{\s*([0-9]+(?:\.[0-9]+)?|e)\s*\})")
NUMBERED_FUNCTION = re.compile(r"[0-9]+p?(?=\()")  # As in exp2(x) and log1p(x).
BRACKET = re.compile(r"(\s*)(?:\\left)?[(\[{]")
FRACTION_DIGIT = re.compile(r"\s*([0-9])")
EXTREME = re.compile("[A-Za-z](?:max|min)(?=.)")  # The Vmax of VmaxS.
NAME_GOES_ON = re.compile(r"\w")
NO_ARGUMENT = re.compile(r"\s*(?:[+*/)\]},;]|-\s|\.[*/]|$)")
EXPONENT = re.compile(r"\s*(?:\.?\^|\*\*)[-\s({]*")
STATEMENTS = ("return", "def", "if", "else", "for", "while", "where", "end")
OF_VECTORS = ("mean", "dot", "norm", "matmul", "array", "top", "intercal", "lVert", "Vert")
COMMANDS = {
    **dict.fromkeys(("cdot", "times", "ast"), ("*", "*")),
    **dict.fromkeys(("frac", "dfrac", "tfrac"), ("frac", "")),
    "div": ("/", "/"),
    "vert": ("|", "|"),
    "lvert": ("open", "|"),
    "rvert": ("close", "|"),
    "lfloor": ("open", "⌊"),
    "rfloor": ("close", "⌋"),
}
