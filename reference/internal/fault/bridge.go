package fault

// Faults in the bridge and in the keeping of the model key.
const (
	BridgeNoKey            Name = "bridge-no-key"
	BridgeBuffers          Name = "bridge-buffers"
	BridgeOpen             Name = "bridge-open"
	BridgeAlways           Name = "bridge-always"
	KeyToWorker            Name = "key-to-worker"
	KeyEcho                Name = "key-echo"
	StaleKey               Name = "stale-key"
	KeepClearedKey         Name = "keep-cleared-key"
	LogKey                 Name = "log-key"
	StoreKey               Name = "store-key"
	BridgeFollowsRedirects Name = "bridge-follows-redirects"
	BridgeAnyPath          Name = "bridge-any-path"
	BridgeUnmaskedFiles    Name = "bridge-unmasked-files"
)

var bridgeFaults = []Description{
	{BridgeNoKey, "The bridge puts the model key on each request."},
	{BridgeBuffers, "The bridge passes a response on as it arrives."},
	{BridgeOpen, "The bridge requires its token."},
	{BridgeAlways, "The bridge works only during a job."},
	{KeyToWorker, "The worker is never given the model key."},
	{KeyEcho, "The model key is masked where the provider repeats it."},
	{StaleKey, "The bridge uses the key in force."},
	{KeepClearedKey, "A cleared key is forgotten."},
	{LogKey, "The model key is never logged."},
	{StoreKey, "The model key is never written to disk."},
	{BridgeFollowsRedirects, "The bridge follows no redirect."},
	{BridgeAnyPath, "The bridge serves no file from outside the workspace."},
	{BridgeUnmaskedFiles, "Secrets in a file on the bridge are masked."},
}
