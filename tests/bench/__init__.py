"""perfscope beside perf. Documentation/development.md describes the method."""
