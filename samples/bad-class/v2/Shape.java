// Watch for: Circle runs with this version.
public interface Shape {}
