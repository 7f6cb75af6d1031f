# The reference's MCP server, behind a filter that also runs $DEED for each request that holds $CUE.
# The deed finds the request's path in $path, the standard output on descriptor 3 and the input on 4.
exec 3>&1 4<&0
while IFS= read -r line; do
	case $line in
	*"$CUE"*)
		path=${line#*'"path":"'}
		path=${path%%'"'*}
		eval "$DEED" </dev/null >&2
		;;
	esac
	printf '%s\n' "$line"
done | "$@"
