"""Pages: the site, the reports, and the story player in both.

Python computes everything, for every step. A page's script only chooses which step is in view.
`drawing/` places shapes, `playback` says what each step shows, and `templates/` make the HTML.
"""
