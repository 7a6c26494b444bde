from vpematch.arguments import known_jobs, known_view, one_of, whole_number

__all__ = ["known_jobs", "known_view", "one_of", "whole_number"]
