<a>Sample</a>
