"""The documentation site. From the top of the checkout:

    sphinx-build -E -W -c docs/site . build/site

The sources are the checkout itself, so that a link means the same here as in the repository.
"""

import os
import sys
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE), str(HERE.parent / "course")]
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")  # The reference imports Keras.

project = html_title = "MSAEClust and Classtering"
release = metadata.version("msaeclust")

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinxcontrib.mermaid",
    "plain_markdown",
    "plain_docstrings",
    "lesson_pages",
]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**"]
exclude_patterns = [".*", "build", "shared"]
source_suffix = {".nb.md": "myst-nb", ".md": "myst-nb"}

myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_space = False  # As on GitHub: "$5 and $6" is no formula.
myst_fence_as_directive = ["math", "mermaid"]
myst_heading_anchors = 4
myst_ref_domains = ["std"]  # Or a broken link could land on a function of the same name.
smartquotes = False  # It would turn --option into a dash.
highlight_language = "text"

nb_custom_formats = {".nb.md": ["nbformat.reads", {"as_version": 4}]}
nb_execution_mode = "off"  # lesson_pages.py supplies the outputs.
nb_merge_streams = True

default_role = "literal"
add_module_names = False
autodoc_member_order = "bysource"
autodoc_default_options = {"members": True}
python_use_unqualified_type_names = True
maximum_signature_line_length = 130
toc_object_entries_show_parents = "hide"

mathjax4_config = {"output": {"linebreaks": {"inline": False}}}
mermaid_version = "13.0.0"
mermaid_height = "auto"
mermaid_fullscreen = False

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["style.css"]
html_extra_path = ["index.html"]
html_copy_source = html_show_copyright = False
