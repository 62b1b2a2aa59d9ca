"""The steps that methods are composed of, one to a file. None of them knows a method."""
