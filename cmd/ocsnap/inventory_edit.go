package main

import (
	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/project/curation"
)

const operationHelp = `

An OPERATION is an id or "GET /path"; * stands for any text.`

func (a *app) stateCommands() []*cobra.Command {
	var reason string
	var onlyPending bool
	to := func(state curation.State, cmd *cobra.Command) *cobra.Command {
		cmd.Use += " OPERATION..."
		cmd.Long += operationHelp
		cmd.Args = cobra.MinimumNArgs(1)
		cmd.RunE = a.editing(func(ed *curation.Editor, args []string) error { return ed.SetState(args, state, reason, onlyPending) })
		if state != curation.Pending {
			cmd.Flags().BoolVar(&onlyPending, "pending", false, "change only the operations that are pending")
		}
		return cmd
	}
	return []*cobra.Command{
		to(curation.Selected, &cobra.Command{
			Use:     "select",
			Short:   "Admit operations to generated code",
			Long:    "Admit operations to generated code. A WebSocket operation cannot be selected.",
			Example: "  ocsnap inventory select 'experimental.fs.*'\n  ocsnap inventory select --pending '*'",
		}),
		withReason(&reason, to(curation.Declined, &cobra.Command{
			Use:     "decline",
			Short:   "Leave operations out, with a reason",
			Long:    "Leave operations out of the SDK, with a reason.",
			Example: "  ocsnap inventory decline 'debug.*' --reason 'Not for clients.'",
		})),
		withReason(&reason, to(curation.TransportOwned, &cobra.Command{
			Use:     "own",
			Short:   "Hand WebSocket or SSE operations to hand-written code, and pin them",
			Long:    "Make WebSocket or SSE operations transport-owned, and pin their fingerprints.",
			Example: "  ocsnap inventory own event.subscribe --reason 'Read by our own SSE parser.'",
		})),
		to(curation.Pending, &cobra.Command{
			Use:     "reset",
			Short:   "Make operations pending again",
			Long:    "Remove the state rows of operations, so that they are pending.",
			Example: "  ocsnap inventory reset session.fork",
		}),
		{
			Use:     "target OPERATION...",
			Short:   "Set the operations that must not stay pending",
			Long:    "Replace the target surface: the operations that must not stay pending. '*' is all of them, the default." + operationHelp,
			Example: "  ocsnap inventory target 'session.*' 'event.*'",
			Args:    cobra.MinimumNArgs(1),
			RunE:    a.editing((*curation.Editor).SetTarget),
		},
	}
}

func (a *app) nameCommands() []*cobra.Command {
	var reason, parameter, value string
	name := withReason(&reason, &cobra.Command{
		Use:   "name OPERATION NAME",
		Short: "Name an operation or one of its parameters",
		Long:  "Name an operation that the naming grammar cannot name or names badly, or with --parameter one of its parameters.",
		Example: `  ocsnap inventory name session.fork ForkAsync --reason 'fork is no verb of the grammar.'
  ocsnap inventory name shell.get shellId --parameter id --reason 'Like every other id.'`,
		Args: cobra.ExactArgs(2),
		RunE: a.editing(func(ed *curation.Editor, args []string) error {
			if parameter != "" {
				return ed.NameParameter(args[0], parameter, args[1], reason)
			}
			return ed.NameOperation(args[0], args[1], reason)
		}),
	})
	name.Flags().StringVar(&parameter, "parameter", "", "name the parameter with this `WIRE-NAME`")
	nameSchema := withReason(&reason, &cobra.Command{
		Use:     "name-schema SCHEMA NAME",
		Short:   "Name a component or an enum member",
		Long:    "Name a component's type, or with --value a member of an enum. For an inline enum, SCHEMA is its JSON Pointer.",
		Example: "  ocsnap inventory name-schema Session.Inbox.MovePayload_1 MoveRequest --reason 'It holds a full location.'",
		Args:    cobra.ExactArgs(2),
	})
	nameSchema.Flags().StringVar(&value, "value", "", "name the enum member for this `VALUE`")
	nameSchema.RunE = a.editing(func(ed *curation.Editor, args []string) error {
		if nameSchema.Flags().Changed("value") {
			return ed.NameMember(args[0], value, args[1], reason)
		}
		return ed.NameSchema(args[0], args[1], reason)
	})
	return []*cobra.Command{
		name,
		nameSchema,
		withReason(&reason, &cobra.Command{
			Use:     "identity OPERATION IDENTITY",
			Short:   "Give an operation with a malformed id a well-formed one",
			Long:    "Give an operation with a malformed id a well-formed one. The row retires when upstream repairs the id.",
			Example: "  ocsnap inventory identity server.experimental.persistentPty.get experimental.persistentPty.get --reason 'The id leaks its API group.'",
			Args:    cobra.ExactArgs(2),
			RunE:    a.editing(func(ed *curation.Editor, args []string) error { return ed.SetIdentity(args[0], args[1], reason) }),
		}),
		withReason(&reason, &cobra.Command{
			Use:     "bind GROUP PARAMETER",
			Short:   "Put a group's operations on a bound handle",
			Long:    "Put the operations of a group that have this path parameter on a bound handle, where names do not repeat the group.",
			Example: "  ocsnap inventory bind session sessionID --reason 'Callers hold on to one session.'",
			Args:    cobra.ExactArgs(2),
			RunE:    a.editing(func(ed *curation.Editor, args []string) error { return ed.Bind(args[0], args[1], reason) }),
		}),
	}
}

func (a *app) rowCommands() []*cobra.Command {
	const checksHelp = " The checks are target, identities, names, duplicates, unions and defects; all is each of them."
	var reason string
	return []*cobra.Command{
		{
			Use:     "enable CHECK...",
			Short:   "Turn checks on, for verify and gate too",
			Long:    "Turn checks on, so that inventory, verify and gate fail where a row is missing." + checksHelp,
			Example: "  ocsnap inventory enable unions defects",
			Args:    cobra.MinimumNArgs(1),
			RunE:    a.editing(func(ed *curation.Editor, args []string) error { return ed.SetChecks(args, true) }),
		},
		{
			Use:     "disable CHECK...",
			Short:   "Turn checks off",
			Long:    "Turn checks off. Stale rows still fail." + checksHelp,
			Example: "  ocsnap inventory disable names",
			Args:    cobra.MinimumNArgs(1),
			RunE:    a.editing(func(ed *curation.Editor, args []string) error { return ed.SetChecks(args, false) }),
		},
		withReason(&reason, &cobra.Command{
			Use:     "excuse SUBJECT KIND",
			Short:   "Record a known defect",
			Long:    "Record a defect of an operation or a union as known. The row retires when the defect is gone.",
			Example: "  ocsnap inventory excuse event.subscribe undescribed-stream --reason 'We read events untyped.'",
			Args:    cobra.ExactArgs(2),
			RunE:    a.editing(func(ed *curation.Editor, args []string) error { return ed.Excuse(args[0], args[1], reason) }),
		}),
		{
			Use:     "remove LIST/SUBJECT",
			Short:   "Remove one row",
			Long:    "Remove one row from curation.json, named by its list and its subject.",
			Example: "  ocsnap inventory remove operationNames/session.fork\n  ocsnap inventory remove parameterNames/shell.get/id",
			Args:    cobra.ExactArgs(1),
			RunE:    a.editing(func(ed *curation.Editor, args []string) error { return ed.Remove(args[0]) }),
		},
		{
			Use:     "prune",
			Short:   "Remove the stale rows",
			Long:    "Remove every row and pin whose subject is gone, or that is no longer needed.",
			Example: "  ocsnap inventory prune",
			Args:    cobra.NoArgs,
			RunE:    a.editing(func(ed *curation.Editor, _ []string) error { return ed.Prune() }),
		},
	}
}
