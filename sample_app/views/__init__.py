"""One blueprint to a module, each holding its pages and the tools that do the same for an agent."""
