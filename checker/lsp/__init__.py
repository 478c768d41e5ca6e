"""The language server: verdicts, shapes, the glossary and hints in an editor."""
