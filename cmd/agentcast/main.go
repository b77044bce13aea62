// Command agentcast finds, repairs and validates the JSON in a language model's reply.
package main

import (
	"os"

	"github.com/agentcast/agentcast/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
