// Watch for: Circle is compiled against this version.
public abstract class Shape {}
