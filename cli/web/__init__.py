"""The web console. It needs the extra `console`, and has no logic beyond the engine's own calls.

`app` routes, `access` says who may ask, `views` are the pages, and `acts` the forms.
"""
