package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/textfile"
)

// relaunchFlags are the flags of relaunch, start and park.
type relaunchFlags struct {
	operationFlags
	kind     operation.Kind
	hosts    hostFlags
	request  relaunch.Request
	userData string
}

func (f *relaunchFlags) addAll(command *cobra.Command) {
	flags := command.Flags()
	addChange(flags, &f.request.Change, "auto, swap, move, surge or replace")
	f.hosts.add(flags, &f.operationFlags)
	f.add(flags)
	flags.StringVar(&f.userData, "user-data", "", "a file with the new user data (default: the same)")
	flags.BoolVar(&f.request.DeleteRoot, "delete-root", false, "delete the old root volume once the new one is healthy")
	flags.BoolVar(&f.request.IfChanged, "if-changed", false, "succeed at once, and reset nothing, if the instance already is as asked")
	flags.BoolVar(&f.request.Force, "force", false, "surge even though data volumes are left detached")
}

func (f *relaunchFlags) draft(instance string) (operation.Operation, error) {
	request := f.request
	request.Instance, request.HostList, request.MaxNewHosts = fleet.InstanceID(instance), f.hosts.list(), f.hosts.maxNewHosts
	draft, err := relaunch.New(f.kind, request, f.timing())
	if err == nil && f.userData != "" {
		draft.Relaunch.UserData, err = readUserData(f.userData)
	}
	return draft, err
}

func readUserData(path string) (*fleet.Secret, error) {
	file, err := textfile.Read(path, fleet.MaxUserDataFile)
	var secret fleet.Secret
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		err = fleet.ErrUserDataTooLarge
	case err != nil:
		return nil, fleet.Errorf(fleet.InvalidInput, "--user-data cannot be read: %s.", err)
	default:
		secret, err = fleet.UserData(file)
	}
	if err != nil {
		return nil, fleet.Errorf(fleet.InvalidInput, "The user data in %s %s.", path, err)
	}
	return &secret, nil
}

func (a *app) relaunchCommand() *cobra.Command {
	flags := relaunchFlags{kind: operation.KindRelaunch}
	command := &cobra.Command{
		Use:   "relaunch INSTANCE",
		Short: "Give an instance a new image, type or host, in the quickest safe way",
		Long: "Relaunch changes an instance and waits until it passes its status checks, rolling back if it does not.\n" +
			"With no change named, it resets the root volume. If it is interrupted, run it again to finish the job.",
		Example: "  macwarden relaunch i-0123456789abcdef0 --image ami-0123456789abcdef0",
		Args:    arguments("one instance id", 1, 1),
		RunE:    a.operating(&flags.operationFlags, flags.draft),
	}
	flags.addAll(command)
	return command
}

func (a *app) startCommand() *cobra.Command {
	flags := relaunchFlags{kind: operation.KindStart}
	command := &cobra.Command{
		Use:   "start INSTANCE",
		Short: "Start a stopped or parked instance as soon as a host allows",
		Args:  arguments("one instance id", 1, 1),
		RunE:  a.operating(&flags.operationFlags, flags.draft),
	}
	flags.hosts.add(command.Flags(), &flags.operationFlags)
	flags.add(command.Flags())
	return command
}

func (a *app) parkCommand() *cobra.Command {
	flags := relaunchFlags{kind: operation.KindPark}
	command := &cobra.Command{
		Use:   "park INSTANCE",
		Short: "Stop an instance, keep its disks, and release its host when AWS allows",
		Long: "Park leaves only the disks to pay for. Bring the Mac back with: macwarden start INSTANCE --max-new-hosts 1\n" +
			"The zone may have no host to sell by then. Without a deployed stack, the command stays until the host is released.",
		Args: arguments("one instance id", 1, 1),
		RunE: a.operating(&flags.operationFlags, flags.draft),
	}
	flags.add(command.Flags())
	return command
}
