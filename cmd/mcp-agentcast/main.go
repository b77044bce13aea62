// Command mcp-agentcast is the agentcast MCP server.
package main

import (
	"os"

	"github.com/agentcast/agentcast/cmd/internal/servercli"
)

func main() { os.Exit(servercli.Main(os.Args[1:])) }
